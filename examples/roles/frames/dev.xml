<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu">
    <sentence ID="25">
        <text>The miller sent the flour to the baker .</text>
        <annotationSet luName="send.v" frameName="Sending" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="14" start="11" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="9" start="0" name="Sender"/>
                <label end="24" start="16" name="Theme"/>
                <label end="37" start="26" name="Recipient"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="26">
        <text>The tower was built by the monks in the village .</text>
        <annotationSet luName="build.v" frameName="Building" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="18" start="14" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="8" start="0" name="Created_entity"/>
                <label end="31" start="20" name="Agent"/>
                <label end="46" start="33" name="Place"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="27">
        <text>Omar wanted to buy a small boat .</text>
        <annotationSet luName="want.v" frameName="Desiring" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="10" start="5" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Experiencer"/>
                <label end="30" start="12" name="Event"/>
            </layer>
        </annotationSet>
        <annotationSet luName="buy.v" frameName="Commerce_buy" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="17" start="15" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Buyer"/>
                <label end="30" start="19" name="Goods"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="28">
        <text>We will not walk to the bridge tomorrow .</text>
        <annotationSet luName="walk.v" frameName="Self_motion" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="15" start="12" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="1" start="0" name="Self_mover"/>
                <label end="29" start="17" name="Goal"/>
                <label end="38" start="31" name="Time"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="29">
        <text>The sailor who bought the maps gave us a compass .</text>
        <annotationSet luName="buy.v" frameName="Commerce_buy" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="20" start="15" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="9" start="0" name="Buyer"/>
                <label end="29" start="22" name="Goods"/>
            </layer>
        </annotationSet>
        <annotationSet luName="give.v" frameName="Giving" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="34" start="31" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="29" start="0" name="Donor"/>
                <label end="37" start="36" name="Recipient"/>
                <label end="47" start="39" name="Theme"/>
            </layer>
        </annotationSet>
    </sentence>
    <sentence ID="30">
        <text>Ines bought apples from a farmer on Tuesday .</text>
        <annotationSet luName="buy.v" frameName="Commerce_buy" status="MANUAL">
            <layer rank="1" name="Target">
                <label end="10" start="5" name="Target"/>
            </layer>
            <layer rank="1" name="FE">
                <label end="3" start="0" name="Buyer"/>
                <label end="17" start="12" name="Goods"/>
                <label end="31" start="19" name="Seller"/>
                <label end="42" start="33" name="Time"/>
            </layer>
        </annotationSet>
    </sentence>
</fullTextAnnotation>
